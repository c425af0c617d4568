# Fine-tuning of small pretrained backbones, which two cores can afford.
dimensions:
  backbone:
    choice:
      - efficientnet_b0.ra_in1k
      - convnext_atto.d2_in1k
      - mobilenetv3_large_100.ra_in1k
  resolution: {ordered: [224]}
  frozen: {ordered: [0.0, 0.6, 0.8]}
  augmentation: {choice: [crop, strong]}
  flip: {choice: [true, false]}
  optimiser: {choice: [adamw, sgd]}
  lr_scale: {ordered: [0.5, 1.0, 2.0]}
