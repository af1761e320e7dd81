# SGACNet on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/sgacnet.py",
    "../_base_/datasets/nyuv2_metric.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
