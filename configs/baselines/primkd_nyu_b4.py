# PrimKD-B4 on NYUv2, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/primkd_b4.py",
    "../_base_/datasets/nyuv2_hha.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=4)
custom_hooks = [dict(type="TeacherHook", teacher="work_dirs/segformer_nyu_b4")]
