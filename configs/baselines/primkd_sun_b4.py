# PrimKD-B4 on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/primkd_b4.py",
    "../_base_/datasets/sunrgbd_hha.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
model = dict(decode_head=dict(num_classes=37))
optim_wrapper = dict(optimizer=dict(lr=8e-5))
custom_hooks = [dict(type="TeacherHook", teacher="work_dirs/segformer_sun_b4")]
