# SGCN against its baselines on TED-CDB. Pass --paths.vectors zh_core_web_md.
extends: pdtb2_sgcn.yml
config: ../sgcn_zh.cfg
overrides:
  initialize.components.discourse_relation.levels: [class, type]
  # Chosen on dev. The paper has a rate of 0.01, batches of 64 and no dropout.
  training.optimizer.learn_rate: 0.001
  training.batcher.size: 32
  training.max_steps: 1200
  training.eval_frequency: 150
variants:
  SGCN:
    components.discourse_relation.model.head.dropout: 0.15
  Bi-LSTM:
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, dropout: 0.15}
  Bi-LSTM with attention:
    components.discourse_relation.model.head:
      {"@architectures": spacy_idrr.BiLSTM.v1, dropout: 0.15, attention: true}
tables:
  - title: SGCN and its baselines on TED-CDB
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
