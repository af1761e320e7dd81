# What the NICR package writes for SUN RGB-D. Depth is millimetres shifted left by three bits.
_base_ = "./esanet_nyuv2.py"
sun = dict(type="SUNRGBDDataset", data_root="data/sunrgbd", depth_scale=8000)
train_dataloader = dict(dataset=dict(sun, data_prefix=dict(seg_map_path="train/semantic")))
val_dataloader = dict(dataset=dict(sun, data_prefix=dict(seg_map_path="test/semantic")))
test_dataloader = dict(dataset=dict(sun, data_prefix=dict(seg_map_path="test/semantic")))
del sun
