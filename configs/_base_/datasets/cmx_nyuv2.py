# The NYUDepthv2 folder of CMX and PrimKD, with HHA as JPEG.
_base_ = "./nyuv2.py"
data = dict(data_root="data/NYUDepthv2")
data.update(data_prefix=dict(img_path="RGB", depth_path="HHA", seg_map_path="Label"))
train_dataloader = dict(dataset=data)
val_dataloader = dict(dataset=data)
test_dataloader = dict(dataset=data)
encoding = dict(type="AlreadyEncoded", channels=3)
_base_.train_dataloader.dataset.pipeline[1].encoding = encoding
_base_.val_dataloader.dataset.pipeline[1].encoding = encoding
_base_.test_dataloader.dataset.pipeline[1].encoding = encoding
_base_.tta_pipeline[1].encoding = encoding
del data, encoding
