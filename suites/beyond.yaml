# The paper's own tasks, done better. Settings were chosen on seed 1. No row but those of the
# solvers uses local search.
name: beyond
title: Past the paper
seed: 2027

experiments:
  values:
    title: Tour lengths, with the cities in three orders
    instances: {name: cities, n: 10, order: [x, angle, canonical]}
    train: 100000
    test: 10000
    targets: [mintsp]
    reservoirs:
      - &maxtsp {name: maxtsp, label: MAXTSP}
      - {name: concat, label: MAXTSP + MATCHING, parts: [maxtsp, matching]}
      - &distances {name: input, label: Distances, of: distances}
      - &quadratic {name: ngrc, label: Quadratic, of: distances}
      - {name: elm, label: ELM, width: 2304}
    solvers: [farthest-insertion]
    baseline: MAXTSP

  nonlinear:
    title: Tour lengths, with a neural network that corrects the ridge readout
    instances: {name: cities, n: 10, order: canonical}
    train: 500000
    test: 10000
    targets: [mintsp]
    reservoirs:
      - name: concat
        label: Distances + MAXTSP + MATCHING
        parts: [{name: input, of: distances}, maxtsp, matching]
      - *distances
    readouts:
      - name: stacked
        reads: 45 # The distances.
        then:
          name: sklearn
          estimator: MLPRegressor
          params: {hidden_layer_sizes: [256, 128], batch_size: 1024, max_iter: 30, early_stopping: true}
    baseline: Distances

  paper-tours:
    title: The paper's tours, and the same model with a beam
    instances: {name: cities, n: 14}
    train: 500000
    test: 10000
    targets: [mintsp]
    reservoirs: [*maxtsp]
    readouts: [{name: ridge, select: 2000, cpu_candidates: 4096}]
    decoders: &searches [greedy, {name: beam, width: 8}]

  tours:
    title: Tours from cities in canonical order, trained on-policy
    instances: &canonical {name: cities, n: 14, order: canonical}
    train: {rows: 150000, on_policy: true}
    test: 10000
    targets: [mintsp]
    reservoirs: [*maxtsp]
    readouts: [{name: ridge, candidates: [1000, 3000]}]
    decoders: *searches
    solvers: [farthest-insertion, local-search, exact]
    baseline: farthest-insertion

  generic-tours:
    title: Generic features, with the same order, training and decoders
    instances: *canonical
    train: {rows: 150000, on_policy: true}
    test: 10000
    targets: [mintsp]
    reservoirs: [*distances, *quadratic]
    decoders: *searches

  subsets:
    title: Subsets
    instances: {name: numbers, count: 10, max_value: 10}
    train: {per_feature: 10}
    test: 5000
    targets: [maxssp, minssp]
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: 550}
      - {name: ngrc, label: NG-RC, degree: 4}
    decoders: [{name: greedy, round: [true, false]}, {name: beam, width: 4}]
    solvers: [exact]

views:
  - kind: table
    experiment: values
    caption: The paper's method is MAXTSP with order=x.
    metrics: &errors [mape, mape_p99, mape_difference, marginal_seconds]
  - {kind: table, experiment: nonlinear, metrics: *errors}
  - {kind: table, experiment: paper-tours, metrics: &gaps [gap, gap_p99, marginal_seconds]}
  - {kind: table, experiment: tours, metrics: [gap, gap_p99, gap_difference, marginal_seconds]}
  - {kind: pareto, experiment: tours, metric: gap, cost: [marginal_seconds, total_seconds]}
  - {kind: table, experiment: generic-tours, metrics: *gaps}
  - kind: table
    experiment: subsets
    caption: The paper's method is DECSSP with greedy and round=true.
    metrics: [accuracy, accuracy_reachable, marginal_seconds]
    labels: {accuracy_reachable: Accuracy where reachable}
