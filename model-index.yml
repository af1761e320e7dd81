# Written by `make zoo`.
Collections:
- Name: SPGNet
  README: docs/spgnet.md
  Paper: https://doi.org/10.3390/jimaging12080394
- Name: DDNet
  README: docs/ddnet.md
- Name: Guided
  README: docs/guided.md
Models:
- Name: spgnet_nyu
  In Collection: SPGNet
  Config: configs/spgnet_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 94292792
    Multiply-adds: 97339586560
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 50.845
- Name: spgnet_sun
  In Collection: SPGNet
  Config: configs/spgnet_sun.py
  Metadata:
    Training Data: SUNRGBD
    Parameters: 94292405
    Multiply-adds: 97332213760
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 48.457
- Name: depth_only_nyu
  In Collection: SPGNet
  Config: configs/controls/depth_only_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 25134056
    Multiply-adds: 32356761600
- Name: fourth_channel_nyu
  In Collection: SPGNet
  Config: configs/controls/fourth_channel_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 25137192
    Multiply-adds: 32416972800
- Name: rgb_only_nyu
  In Collection: SPGNet
  Config: configs/controls/rgb_only_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 25134056
    Multiply-adds: 32356761600
- Name: spgnet_nyu_convnext
  In Collection: SPGNet
  Config: configs/spgnet/spgnet_nyu_convnext.py
  Metadata:
    Training Data: NYUv2
    Parameters: 97810392
    Multiply-adds: 95992437760
- Name: spgnet_nyu_laptop
  In Collection: SPGNet
  Config: configs/spgnet/spgnet_nyu_laptop.py
  Metadata:
    Training Data: NYUv2
    Parameters: 43408920
    Multiply-adds: 49754823680
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 36.21
- Name: spgnet_nyu_baseline
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_baseline.py
  Metadata:
    Training Data: NYUv2
    Parameters: 47557416
    Multiply-adds: 55836672000
- Name: spgnet_nyu_ccm
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_ccm.py
  Metadata:
    Training Data: NYUv2
    Parameters: 63288120
    Multiply-adds: 67798620160
- Name: spgnet_nyu_def
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_def.py
  Metadata:
    Training Data: NYUv2
    Parameters: 78562088
    Multiply-adds: 85377638400
- Name: spgnet_sun_baseline
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_baseline.py
  Metadata:
    Training Data: SUNRGBD
    Parameters: 47557029
    Multiply-adds: 55829299200
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.395
- Name: spgnet_sun_ccm
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_ccm.py
  Metadata:
    Training Data: SUNRGBD
    Parameters: 63287733
    Multiply-adds: 67791247360
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 46.375
- Name: spgnet_sun_def
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_def.py
  Metadata:
    Training Data: SUNRGBD
    Parameters: 78561701
    Multiply-adds: 85370265600
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.817
- Name: spgnet_nyu_study
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study.py
  Metadata:
    Training Data: NYUv2
    Parameters: 10902248
    Multiply-adds: 15674362880
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 16.91
- Name: spgnet_nyu_study_baseline
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_baseline.py
  Metadata:
    Training Data: NYUv2
    Parameters: 6996760
    Multiply-adds: 7794201600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 20.97
- Name: spgnet_nyu_study_ccm
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_ccm.py
  Metadata:
    Training Data: NYUv2
    Parameters: 8302440
    Multiply-adds: 10426465280
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 21.05
- Name: spgnet_nyu_study_def
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_def.py
  Metadata:
    Training Data: NYUv2
    Parameters: 9596568
    Multiply-adds: 13042099200
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 17.59
- Name: ddnet_nyu
  In Collection: DDNet
  Config: configs/ddnet_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.9
- Name: ddnet_scannet
  In Collection: DDNet
  Config: configs/ddnet_scannet.py
  Metadata:
    Training Data: ScanNet
    Parameters: 49159316
    Multiply-adds: 285949952000
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 56.0
- Name: ddnet_nyu_concat
  In Collection: DDNet
  Config: configs/ddnet/fusion/ddnet_nyu_concat.py
  Metadata:
    Training Data: NYUv2
    Parameters: 45411624
    Multiply-adds: 298765516800
- Name: ddnet_nyu_product
  In Collection: DDNet
  Config: configs/ddnet/fusion/ddnet_nyu_product.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
- Name: ddnet_scannet_unweighted
  In Collection: DDNet
  Config: configs/ddnet/scannet/ddnet_scannet_unweighted.py
  Metadata:
    Training Data: ScanNet
    Parameters: 44176532
    Multiply-adds: 284531097600
- Name: ddnet_scannet_weighted
  In Collection: DDNet
  Config: configs/ddnet/scannet/ddnet_scannet_weighted.py
  Metadata:
    Training Data: ScanNet
    Parameters: 44176532
    Multiply-adds: 284531097600
- Name: fusenet_scannet
  In Collection: DDNet
  Config: configs/ddnet/scannet/fusenet_scannet.py
  Metadata:
    Training Data: ScanNet
    Parameters: 44176532
    Multiply-adds: 284531097600
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 53.5
- Name: pspnet_scannet
  In Collection: DDNet
  Config: configs/ddnet/scannet/pspnet_scannet.py
  Metadata:
    Training Data: ScanNet
    Parameters: 46592084
    Multiply-adds: 207498444800
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 47.5
- Name: ddnet_nyu_ppm
  In Collection: DDNet
  Config: configs/ddnet/table1/ddnet_nyu_ppm.py
  Metadata:
    Training Data: NYUv2
    Parameters: 49170856
    Multiply-adds: 289488896000
- Name: ddnet_nyu_unweighted
  In Collection: DDNet
  Config: configs/ddnet/table1/ddnet_nyu_unweighted.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.3
- Name: fcn_nyu
  In Collection: DDNet
  Config: configs/ddnet/table1/fcn_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 19455848
    Multiply-adds: 99645849600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 30.5
- Name: fusenet_nyu
  In Collection: DDNet
  Config: configs/ddnet/table1/fusenet_nyu.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.7
- Name: ddnet_nyu_alpha01
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha01.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 23.9
- Name: ddnet_nyu_alpha02
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha02.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.8
- Name: ddnet_nyu_alpha03
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha03.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.7
- Name: ddnet_nyu_alpha04
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha04.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.1
- Name: ddnet_nyu_alpha05
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha05.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.9
- Name: ddnet_nyu_alpha06
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha06.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.1
- Name: ddnet_nyu_alpha07
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha07.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.4
- Name: ddnet_nyu_alpha08
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha08.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.0
- Name: ddnet_nyu_alpha09
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha09.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.6
- Name: ddnet_nyu_beta01
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta01.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.5
- Name: ddnet_nyu_beta02
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta02.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.4
- Name: ddnet_nyu_beta03
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta03.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.2
- Name: ddnet_nyu_beta04
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta04.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 23.4
- Name: ddnet_nyu_beta05
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta05.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.3
- Name: ddnet_nyu_beta06
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta06.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 22.7
- Name: ddnet_nyu_beta07
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta07.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.5
- Name: ddnet_nyu_beta08
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta08.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.0
- Name: ddnet_nyu_beta09
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta09.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.8
- Name: ddnet_nyu_scratch
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_scratch.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.5
- Name: ddnet_nyu_resnet_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_resnet_resnet.py
  Metadata:
    Training Data: NYUv2
    Parameters: 64183976
    Multiply-adds: 298136371200
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.1
- Name: ddnet_nyu_resnet_vgg
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_resnet_vgg.py
  Metadata:
    Training Data: NYUv2
    Parameters: 57143464
    Multiply-adds: 306472550400
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.4
- Name: ddnet_nyu_strided_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_strided_resnet.py
  Metadata:
    Training Data: NYUv2
    Parameters: 84101992
    Multiply-adds: 175236710400
- Name: ddnet_nyu_vgg_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_resnet.py
  Metadata:
    Training Data: NYUv2
    Parameters: 54712488
    Multiply-adds: 297349939200
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.1
- Name: ddnet_nyu_vgg_vgg
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_vgg.py
  Metadata:
    Training Data: NYUv2
    Parameters: 44188072
    Multiply-adds: 288070041600
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.7
- Name: ddnet_nyu_vgg_vgg_ppm
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_vgg_ppm.py
  Metadata:
    Training Data: NYUv2
    Parameters: 49170856
    Multiply-adds: 289488896000
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 29.8
- Name: guided_nyu_base
  In Collection: Guided
  Config: configs/guided/guided_nyu_base.py
  Metadata:
    Training Data: NYUv2
    Parameters: 88445305
    Multiply-adds: 182369026752
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 65.51
- Name: guided_nyu_base_rgb_only
  In Collection: Guided
  Config: configs/guided/guided_nyu_base_rgb_only.py
  Metadata:
    Training Data: NYUv2
    Parameters: 88445305
    Multiply-adds: 182369026752
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 64.98
- Name: guided_nyu_small
  In Collection: Guided
  Config: configs/guided/guided_nyu_small.py
  Metadata:
    Training Data: NYUv2
    Parameters: 23233657
    Multiply-adds: 58675152576
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 59.74
- Name: guided_nyu_small_rgb_only
  In Collection: Guided
  Config: configs/guided/guided_nyu_small_rgb_only.py
  Metadata:
    Training Data: NYUv2
    Parameters: 23233657
    Multiply-adds: 58675152576
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 59.6
