# For making choices: holds the validation frames out of training, and never reads a test frame.
_base_ = "../ddnet_nyu.py"
train_dataloader = dict(dataset=dict(split="fit"))
val_dataloader = dict(dataset=dict(split="val"))
test_dataloader = dict(dataset=dict(split="val"))
train_cfg = dict(val_interval=1)
