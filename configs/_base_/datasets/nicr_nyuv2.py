# What the nicr-scene-analysis-datasets package writes for NYUv2.
_base_ = "./esanet_nyuv2.py"
train_dataloader = dict(dataset=dict(data_prefix=dict(seg_map_path="train/semantic_40")))
val_dataloader = dict(dataset=dict(data_prefix=dict(seg_map_path="test/semantic_40")))
test_dataloader = dict(dataset=dict(data_prefix=dict(seg_map_path="test/semantic_40")))
