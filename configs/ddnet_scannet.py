# DDNet on ScanNet, with the pyramid pooling module: its Table 4.
_base_ = "./ddnet_nyu.py"
model = dict(decode_head=dict(num_classes=20, pool_scales=[1, 2, 3, 6]))
custom_hooks = [dict(type="MedianFrequencyHook")]

# The test scenes' labels are hidden: the `submit` command writes what the benchmark scores.
scannet = dict(type="ScanNetDataset", data_root="data/scannet")
train_dataloader = dict(dataset=scannet)
val_dataloader = dict(dataset=dict(scannet, split="val"))
test_dataloader = dict(dataset=dict(scannet, split="val"))
del scannet  # Overriding it in a child would change nothing.

train_cfg = dict(max_epochs=100, val_interval=100)
param_scheduler = dict(stairs=4)
