# SGCN against its baselines on TED-CDB. Pass --paths.vectors zh_core_web_md.
extends: pdtb2_sgcn.yml
config: ../sgcn_zh.cfg
overrides:
  initialize.components.discourse_relation.levels: [class, type]
  training.max_steps: 300
tables:
  - title: SGCN and its baselines on TED-CDB
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
