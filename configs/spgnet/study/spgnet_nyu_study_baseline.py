# The study's ablation: neither CCM nor DEF.
_base_ = "./spgnet_nyu_study.py"
model = dict(neck=dict(correct=None, fuse=dict(_delete_=True, type="ConcatFusion")))
