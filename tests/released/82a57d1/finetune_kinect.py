_base_ = "mmseg_rgbd::_base_/own/depth.py"

classes = ['wall', 'floor', 'ceiling', 'crate', 'plate', 'dome', 'bowl']
palette = [[31, 119, 180], [255, 127, 14], [44, 160, 44], [214, 39, 40], [148, 103, 189], [140, 86, 75], [227, 119, 194]]
data = dict(data_root='/tmp/user/kinect', depth_scale=4000.0, max_depth=3.5)
data.update(metainfo=dict(classes=classes, palette=palette))
train_dataloader = dict(batch_size=2, dataset=dict(data, split="train"))
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="val"))
train_cfg = dict(max_epochs=50, val_interval=50)
default_hooks = dict(checkpoint=dict(interval=7))
model = dict(decode_head=dict(num_classes=7))
_base_.train_dataloader.dataset.pipeline[2].encoding.update(field_of_view=97.4)
_base_.val_dataloader.dataset.pipeline[1].encoding.update(field_of_view=97.4)
_base_.test_dataloader.dataset.pipeline[1].encoding.update(field_of_view=97.4)
_base_.tta_pipeline[1].encoding.update(field_of_view=97.4)
del classes, palette, data
