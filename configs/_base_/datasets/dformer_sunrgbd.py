# DFormer's SUNRGBD folder.
_base_ = "./dformer_nyuv2.py"
sun = dict(type="SUNRGBDDataset", data_root="data/SUNRGBD", data_prefix=dict(seg_map_path="labels"))
train_dataloader = dict(dataset=sun)
val_dataloader = dict(dataset=sun)
test_dataloader = dict(dataset=sun)
del sun
