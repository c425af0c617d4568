# After a change, record the priors again: python -m benchmarks.priors
dimensions:
  convolution: {choice: [gcn, sage, graphconv, gin, gat, gated]}
  layers: {ordered: [1, 2, 3, 4, 5]}
  width: {ordered: [32, 64, 128]}
  connectivity: {choice: [stack, sum]}
  normalisation: {choice: [batch, layer, none]}
  jumping: {choice: [last, mean, max]}
  readout: {choice: [sum, mean, max]}
  unit_length: {choice: [true, false]}
  random_walks: {choice: [true, false]}
  fingerprint: {choice: [true, false]}
  dropout: {range: [0.0, 0.5]}
  lr: {range: [0.001, 0.01], log: true}
  weight_decay: {range: [0.000001, 0.001], log: true}
  post_layers: {ordered: [2]}
  batch_size: {ordered: [64]}
