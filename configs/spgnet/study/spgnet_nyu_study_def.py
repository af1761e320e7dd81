# The study's ablation: DEF without CCM.
_base_ = "./spgnet_nyu_study.py"
model = dict(neck=dict(correct=None))
