_base_ = "mmseg_rgbd::_base_/own/pictures.py"

classes = ['wall', 'floor', 'ceiling', 'crate', 'plate', 'dome', 'bowl']
palette = [[31, 119, 180], [255, 127, 14], [44, 160, 44], [214, 39, 40], [148, 103, 189], [140, 86, 75], [227, 119, 194]]
data = dict(data_root='/tmp/user/thermal')
data.update(metainfo=dict(classes=classes, palette=palette))
train_dataloader = dict(batch_size=2, dataset=dict(data, split="train"))
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="val"))
train_cfg = dict(max_epochs=50, val_interval=50)
default_hooks = dict(checkpoint=dict(interval=7))
model = dict(backbone=dict(depth_in_channels=1), decode_head=dict(num_classes=7, in_channels=[24, 256, 4]))
_base_.train_dataloader.dataset.pipeline[1].encoding.update(channels=1)
_base_.val_dataloader.dataset.pipeline[1].encoding.update(channels=1)
_base_.test_dataloader.dataset.pipeline[1].encoding.update(channels=1)
_base_.tta_pipeline[1].encoding.update(channels=1)
del classes, palette, data
