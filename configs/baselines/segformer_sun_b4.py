# PrimKD's teacher on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/segformer_b4.py",
    "../_base_/datasets/sunrgbd.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=8)
model = dict(decode_head=dict(num_classes=37))
