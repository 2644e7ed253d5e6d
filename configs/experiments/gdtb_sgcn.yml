# SGCN against its baselines on GDTB. Pass --paths.vectors en_core_web_lg.
extends: pdtb2_sgcn.yml
overrides:
  initialize.components.discourse_relation.levels: [class, type]
  training.max_steps: 250
tables:
  - title: SGCN and its baselines on GDTB
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
