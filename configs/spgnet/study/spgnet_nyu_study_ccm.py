# The study's ablation: CCM without DEF.
_base_ = "./spgnet_nyu_study.py"
model = dict(neck=dict(fuse=dict(_delete_=True, type="ConcatFusion")))
