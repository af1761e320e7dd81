# From scratch for 100 epochs, with alpha = beta = 1.
_base_ = "../table3/ddnet_nyu_vgg_vgg.py"
train_cfg = dict(max_epochs=100, val_interval=100)
param_scheduler = dict(stairs=4)
