# DFormerv2-B on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/dformerv2_b.py",
    "../_base_/datasets/nyuv2.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=8)
