# SPGNet's Tables 5 and 7: CCM without DEF.
_base_ = "../../spgnet_sun.py"
model = dict(neck=dict(fuse=dict(_delete_=True, type="ConcatFusion")))
