# CMX-B4 on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/cmx_b4.py",
    "../_base_/datasets/sunrgbd_hha.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=8)
model = dict(decode_head=dict(num_classes=37))
