# DFormer's NYUDepthv2 folder. Its depth is an 8-bit picture of each frame, with no units.
_base_ = "./nyuv2.py"
data = dict(data_root="data/NYUDepthv2")
data.update(data_prefix=dict(img_path="RGB", depth_path="Depth", seg_map_path="Label"))
data.update(depth_encoding=dict(type="AlreadyEncoded", channels=1))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
