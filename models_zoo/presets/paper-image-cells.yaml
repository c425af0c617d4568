# Appendix C.2 of Wu et al. (2022): 900 designs, trained from scratch.
dimensions:
  left_op: {choice: [sep_conv_3, sep_conv_5, avg_pool, max_pool, identity]}
  left_dropout: {ordered: [0.0, 0.3, 0.6]}
  left_skip: {choice: [none, sum]}
  right_op: {choice: [sep_conv_3, sep_conv_5, avg_pool, max_pool, identity]}
  right_dropout: {ordered: [0.0, 0.3, 0.6]}
  right_skip: {choice: [none, sum]}
  backbone: {choice: [cells]}
  batch_size: {choice: [64]}
  augmentation: {choice: [shift]}
