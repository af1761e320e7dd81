# SPGNet's Tables 5 and 7: neither CCM nor DEF.
_base_ = "../../spgnet_sun.py"
model = dict(neck=dict(correct=None, fuse=dict(_delete_=True, type="ConcatFusion")))
