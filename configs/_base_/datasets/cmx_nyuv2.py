# The NYUDepthv2 folder of CMX and PrimKD, with HHA as JPEG.
_base_ = "./nyuv2.py"
data = dict(data_root="data/NYUDepthv2")
data.update(data_prefix=dict(img_path="RGB", depth_path="HHA", seg_map_path="Label"))
data.update(depth_encoding=dict(type="AlreadyEncoded", channels=3))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
