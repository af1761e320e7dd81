# DFormerv2-L on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/dformerv2_l.py",
    "../_base_/datasets/nyuv2.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=12)
