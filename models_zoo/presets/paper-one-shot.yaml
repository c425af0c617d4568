# Table 7 of Wu et al. (2022): 3,888 designs.
dimensions:
  dropout: {ordered: [0.0, 0.3, 0.6]}
  pre_layers: {ordered: [1, 2, 3]}
  layers: {ordered: [2, 4, 6, 8]}
  post_layers: {ordered: [1, 2, 3]}
  connectivity: {choice: [stack, sum]}
  activation: {choice: [relu, swish, prelu]}
  batch_norm: {choice: [true, false]}
  aggregation: {choice: [mean, max, sum]}
