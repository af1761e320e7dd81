# Frames of every camera are scored at 480x640, their labels too.
_base_ = "./nyuv2_resized.py"
sun = dict(type="SUNRGBDDataset", data_root="data/sunrgbd")
train_dataloader = dict(batch_size=4, dataset=sun)
val_dataloader = test_dataloader = dict(dataset=sun)
del sun
