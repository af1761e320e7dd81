# What ESANet's prepare_dataset.py writes for NYUv2: filled depth in millimetres.
_base_ = "./nyuv2.py"
data = dict(data_root="data/nyuv2")
folders = dict(img_path="rgb", depth_path="depth", seg_map_path="labels_40")
train, test = ({k: f"{split}/{v}" for k, v in folders.items()} for split in ("train", "test"))
train_dataloader = dict(dataset=dict(data, data_prefix=train))
val_dataloader = dict(dataset=dict(data, data_prefix=test))
test_dataloader = dict(dataset=dict(data, data_prefix=test))
del data, folders, train, test
