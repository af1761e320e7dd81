# PrimKD's teacher on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/segformer_b4.py",
    "../_base_/datasets/nyuv2.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=8)
