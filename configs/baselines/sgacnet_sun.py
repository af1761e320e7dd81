# SGACNet on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/sgacnet.py",
    "../_base_/datasets/sunrgbd_metric.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
model = dict(
    data_preprocessor=dict(depth_mean=[0.2378], depth_std=[0.1235]),
    decode_head=dict(num_classes=37),
)
importer = "esanet_sun"
