# SA-Gate on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/sagate.py",
    "../_base_/datasets/sunrgbd_hha.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
model = dict(decode_head=dict(num_classes=37), auxiliary_head=dict(num_classes=37))
