defaults:
  - hopping
  - _self_

_target_: uavlit.data.hopping.HoppingData
classes_db: [-10, -9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
