# Table 12 of Wu et al. (2022): 576 designs, each a fine-tuning of ResNet-18.
dimensions:
  momentum: {ordered: [0.5, 0.9, 0.99]}
  weight_decay: {ordered: [0.0001, 0.0005, 0.001, 0.005]}
  batch_size: {ordered: [32, 64, 128, 256]}
  lr_decay: {ordered: [0.1, 0.2, 0.5, 0.8]}
  lr_patience: {ordered: [3, 5, 10]}
  optimiser: {choice: [sgd]}
  schedule: {choice: [plateau]}
  augmentation: {choice: [shift]}
