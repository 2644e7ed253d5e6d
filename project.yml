title: "spacy-idrr"
description: >-
  Train and compare models of discourse relations. Override a variable after the project's folder, as in
  `spacy project run train . --vars.config quick --vars.gpu_id 0`.

vars:
  config: "cpu"  # the name of a file in configs/
  gpu_id: -1
  overrides: ""  # for the config. On the command line, begin with a space: " --training.max_steps 100"
  gum: ""  # a local copy of GUM, in place of the download
  gum_repo: ""  # by default GUM's own, at the release V11.1.0
  gum_commit: ""
  extractor_overrides: ""  # the same, for the extractor's config
  teacher: "en_gdtb"  # the weights that `fast-weights` distils, by name or folder
  split: "dev"  # what `evaluate` scores
  package_name: "discourse_relations"
  package_version: "0.1.0"
  plan: "gdtb_ldsgm"  # for `experiment`: the name of a file in configs/experiments/
  corpus: "gdtb"  # for `experiment`: the name of a folder in corpus/
  seeds: 0  # 0 takes the plan's number
  en_vectors: "en_core_web_lg"
  zh_vectors: "zh_core_web_md"
  # Your own copies of the licensed corpora.
  pdtb2: "assets/pdtb2"
  pdtb3: "assets/pdtb3"
  cdtb: "assets/cdtb"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  train: [fetch-gum, convert-gdtb, fit]
  all: [fetch-gum, convert-gdtb, fit, evaluate, package]
  weights: [fetch-gum, convert-gdtb, fit-extractor, fit-parser, export-parser]
  fast-weights: [fetch-gum, convert-gdtb, fit-fast, export-fast]
  pdtb2-ldsgm: [convert-pdtb2, pdtb2-ldsgm-tables]
  pdtb2-sgcn: [convert-pdtb2, pdtb2-sgcn-tables]
  pdtb3: [convert-pdtb3, pdtb3-tables]
  cdtb: [convert-cdtb, cdtb-tables]

# Commands marked `no_skip` know themselves what is already done.
commands:
  - name: fetch-gum
    help: "Fetch and verify the files of GUM that hold GDTB"
    script:
      - >-
        python -m spacy_idrr fetch-gum assets/gum --local '${vars.gum}'
        --repo '${vars.gum_repo}' --commit '${vars.gum_commit}'
    no_skip: true

  - name: convert-gdtb
    help: "Convert GDTB to .spacy files"
    script:
      - "python -m spacy_idrr convert assets/gum corpus/gdtb"
    deps: ["assets/gum"]
    outputs: ["corpus/gdtb/train.spacy", "corpus/gdtb/dev.spacy", "corpus/gdtb/test.spacy"]

  - name: fit
    help: "Train on the converted GDTB. A killed run resumes from its last checkpoint"
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg --output training/${vars.config}
        --paths.train corpus/gdtb/train.spacy --paths.dev corpus/gdtb/dev.spacy
        --paths.checkpoints training/${vars.config}/checkpoints --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: ["configs/${vars.config}.cfg", "corpus/gdtb/train.spacy", "corpus/gdtb/dev.spacy"]
    outputs: ["training/${vars.config}/model-best"]

  - name: evaluate
    help: "Score the trained pipeline on gold pairs and from raw text"
    script:
      - >-
        python -m spacy_idrr evaluate training/${vars.config}/model-best corpus/gdtb/${vars.split}.spacy
        --output metrics/${vars.config}-${vars.split}.json --gpu-id ${vars.gpu_id}
    deps: ["training/${vars.config}/model-best", "corpus/gdtb/${vars.split}.spacy"]
    no_skip: true

  - name: package
    help: "Build a wheel of the trained pipeline"
    script:
      - >-
        python -m spacy package training/${vars.config}/model-best packages --build wheel --force
        --name ${vars.package_name} --version ${vars.package_version}
    deps: ["training/${vars.config}/model-best"]
    no_skip: true

  - name: export
    help: "Calibrate the trained pipeline on dev, and save it as weights"
    script:
      - >-
        python -m spacy_idrr calibrate training/${vars.config}/model-best corpus/gdtb/dev.spacy
        training/${vars.config}/calibrated --gpu-id ${vars.gpu_id}
      - "python -m spacy_idrr export training/${vars.config}/calibrated training/weights/${vars.config}"
    deps: ["training/${vars.config}/model-best", "corpus/gdtb/dev.spacy"]
    no_skip: true

  - name: fit-extractor
    help: "Train the clause extractor on the converted GDTB"
    script:
      - >-
        python -m spacy train configs/extractor.cfg --output training/extractor
        --paths.train corpus/gdtb/train.spacy --paths.dev corpus/gdtb/dev.spacy
        --paths.checkpoints training/extractor/checkpoints --gpu-id ${vars.gpu_id} ${vars.extractor_overrides}
    deps: ["configs/extractor.cfg", "corpus/gdtb/train.spacy", "corpus/gdtb/dev.spacy"]
    outputs: ["training/extractor/model-best"]

  - name: fit-parser
    help: "Train the classifier of kinds and senses on that extractor's candidates"
    script:
      - >-
        python -m spacy train configs/parser.cfg --output training/parser
        --paths.train corpus/gdtb/train.spacy --paths.dev corpus/gdtb/dev.spacy
        --paths.extractor training/extractor/model-best
        --paths.checkpoints training/parser/checkpoints --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: ["configs/parser.cfg", "training/extractor/model-best", "corpus/gdtb/train.spacy", "corpus/gdtb/dev.spacy"]
    outputs: ["training/parser/model-best"]

  - name: export-parser
    help: "Calibrate that classifier on dev, and save it as weights"
    script:
      - >-
        python -m spacy_idrr calibrate training/parser/model-best corpus/gdtb/dev.spacy
        training/parser/calibrated --precision float32 --gpu-id ${vars.gpu_id}
      - "python -m spacy_idrr export training/parser/calibrated training/weights/en_gdtb"
    deps: ["training/parser/model-best", "corpus/gdtb/dev.spacy"]
    outputs: ["training/weights/en_gdtb"]

  - name: fit-fast
    help: "Distil the teacher into a smaller encoder"
    script:
      - >-
        python -m spacy train configs/fast.cfg --output training/fast
        --paths.train corpus/gdtb/train.spacy --paths.dev corpus/gdtb/dev.spacy --paths.teacher '${vars.teacher}'
        --paths.checkpoints training/fast/checkpoints --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: ["configs/fast.cfg", "corpus/gdtb/train.spacy", "corpus/gdtb/dev.spacy"]
    outputs: ["training/fast/model-best"]

  - name: export-fast
    help: "Calibrate that model on dev, and save it as weights"
    script:
      - >-
        python -m spacy_idrr calibrate training/fast/model-best corpus/gdtb/dev.spacy
        training/fast/calibrated --lead type --gpu-id ${vars.gpu_id}
      - "python -m spacy_idrr export training/fast/calibrated training/weights/en_gdtb_fast"
    deps: ["training/fast/model-best", "corpus/gdtb/dev.spacy"]
    outputs: ["training/weights/en_gdtb_fast"]

  - name: demo
    help: "Train for a minute on the small sample corpus, and annotate a sample text"
    script:
      - "python -m spacy_idrr convert assets/sample.csv corpus/sample"
      - >-
        python -m spacy train configs/quick.cfg --output training/demo
        --paths.train corpus/sample/train.spacy --paths.dev corpus/sample/dev.spacy
        --training.max_steps 120 --training.eval_frequency 30 --training.optimizer.warmup_steps 10
        --training.optimizer.learn_rate 0.002 --gpu-id ${vars.gpu_id} ${vars.overrides}
      - "python -m spacy_idrr annotate assets/sample.txt --model training/demo/model-best --format listing"
    no_skip: true

  - name: experiment
    help: "Train a plan's variants over several seeds on a converted corpus, and tabulate them"
    script:
      - >-
        python -m spacy_idrr experiment configs/experiments/${vars.plan}.yml corpus/${vars.corpus}
        --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
    no_skip: true

  - name: convert-pdtb2
    help: "Convert your copy of PDTB 2, with the Ji split, for each paper's task"
    script:
      - "python -m spacy_idrr convert '${vars.pdtb2}' corpus/pdtb2 --lang en --split ji --labels pdtb2"
      - "python -m spacy_idrr convert '${vars.pdtb2}' corpus/pdtb2-4-way --lang en --split ji --labels 4-way"
    no_skip: true

  - name: pdtb2-ldsgm-tables
    help: "Repeat the LDSGM paper's tables"
    script:
      - >-
        python -m spacy_idrr experiment configs/experiments/pdtb2_ldsgm.yml corpus/pdtb2
        --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
    no_skip: true

  - name: pdtb2-sgcn-tables
    help: "Repeat the SGCN paper's tables on PDTB 2"
    script:
      - >-
        python -m spacy_idrr experiment configs/experiments/pdtb2_sgcn.yml corpus/pdtb2-4-way
        --paths.vectors '${vars.en_vectors}' --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python -m spacy_idrr experiment configs/experiments/pdtb2_sgcn_one_versus_all.yml corpus/pdtb2-4-way
        --paths.vectors '${vars.en_vectors}' --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
    no_skip: true

  - name: convert-pdtb3
    help: "Convert your copy of PDTB 3, with the Ji split and 14 types"
    script:
      - "python -m spacy_idrr convert '${vars.pdtb3}' corpus/pdtb3 --lang en --split ji --labels pdtb3"
    no_skip: true

  - name: pdtb3-tables
    help: "Train LDSGM on PDTB 3"
    script:
      - >-
        python -m spacy_idrr experiment configs/experiments/pdtb3_ldsgm.yml corpus/pdtb3
        --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
    no_skip: true

  - name: convert-cdtb
    help: "Convert your copy of CoNLL-2016's Chinese data, with EntRel as implicit"
    script:
      - "python -m spacy_idrr convert '${vars.cdtb}' corpus/cdtb --lang zh --labels cdtb"
    no_skip: true

  - name: cdtb-tables
    help: "Repeat the SGCN paper's table on CDTB"
    script:
      - >-
        python -m spacy_idrr experiment configs/experiments/cdtb_sgcn.yml corpus/cdtb
        --paths.vectors '${vars.zh_vectors}' --seeds ${vars.seeds} --gpu-id ${vars.gpu_id} ${vars.overrides}
    no_skip: true
