# After a change, record the priors again: python -m benchmarks.priors
dimensions:
  convolution: {choice: [gcn, sage, gin, gat, gated]}
  layers: {ordered: [1, 2, 3, 4, 5]}
  width: {ordered: [32, 64, 128, 256]}
  connectivity: {choice: [stack, sum]}
  normalisation: {choice: [batch, layer, none]}
  jumping: {choice: [last, mean, max]}
  dropout: {range: [0.2, 0.7]}
  input_dropout: {ordered: [0.0, 0.25, 0.5]}
  edge_dropout: {ordered: [0.0, 0.3]}
  lr: {range: [0.003, 0.03], log: true}
  weight_decay: {range: [0.00001, 0.003], log: true}
  unit_length: {choice: [false]}
