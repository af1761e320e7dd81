# SA-Gate on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/sagate.py",
    "../_base_/datasets/nyuv2_hha.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
