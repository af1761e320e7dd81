# ACNet on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/acnet.py",
    "../_base_/datasets/sunrgbd_metric.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=5)
model = dict(decode_head=dict(num_classes=37))
