include { CALL_LOOPS } from '../modules/call-loops'
include { CALL_TADS } from '../modules/call-tads'
include { COMPARE_TADS } from '../modules/compare-tads'
include { EVAL_METRICS as SCORE_LOOPS ; EVAL_METRICS as SCORE_TADS } from '../modules/eval-metrics'
include { fileOf ; isOn } from './parameters'
include { attach ; column ; filesOf ; gather ; overallOf ; placed } from './wiring'
include { resultsOf ; sampleOf ; toScore ; versionsOf ; withSample } from './wiring'

def withGenes(items, series) {
    return withSample(items, series.map { one -> [one.id, filesOf(one.rows, 'genes') ?: fileOf('genes')] })
        .map { _id, item, genes -> item + [genes] }
}

// The input of compare-tads for a whole series. A point that has replicates enters through them.
def timeCourse(metas, maps) {
    def kept = [metas, maps].transpose().findAll { meta, _map -> !meta.sum }.transpose()
    return [placed(sampleOf(metas[0]), 'boundaries', 'course') + [names: column(kept[0], 'point')], kept[1]]
}

// The test for loops needs counts, so a series of normalised maps is left out.
def onlyCounts(items, qc) {
    def counted = gather(qc, ['id']).flatMap { metas, tables ->
        if (tables.any { table -> overallOf(table).whole_counts == '0' }) {
            log.warn("${metas[0].id} holds normalised values, and loops are tested on counts, so it gets none.")
            return []
        }
        [metas[0].id]
    }
    return withSample(items, counted).map { _id, item -> item }
}

// Domains, boundaries and loops, of observed and forecast maps alike.
workflow HIC_FEATURES {
    take:
    series
    observed
    replicates
    forecasts
    backtests
    qc

    main:
    for_tads = isOn('skip_tads') ? channel.empty() : observed.mix(forecasts, backtests)
    CALL_TADS(for_tads.map { meta, map -> [placed(meta, 'tads', meta.map), map] })
    SCORE_TADS(toScore(attach(CALL_TADS.out.domains, 'truth', CALL_TADS.out.domains), 'tads'))

    courses = gather(observed.mix(replicates), ['id']).map { metas, maps -> timeCourse(metas, maps) }
    // A forecast within the series comes before the last map, so a change from that would run backwards.
    future = forecasts.filter { meta, _map -> meta.at[meta.ahead - 1] > meta.times[-1] }
    changes = attach(future, 'last', observed).map { meta, forecast, last ->
        [placed(sampleOf(meta), 'boundaries', meta.map) + [names: [meta.last, meta.map]], [last, forecast]]
    }
    COMPARE_TADS(withGenes(isOn('skip_tads') ? channel.empty() : courses.mix(changes), series))

    // A backtest's loops are called at the depth of the map that they will be scored against.
    for_loops = observed
        .mix(forecasts)
        .map { meta, map -> [meta, map, []] }
        .mix(attach(backtests, 'truth', observed))
        .map { meta, map, like -> [placed(meta, 'loops', meta.map), map, like] }
    CALL_LOOPS(withGenes(onlyCounts(for_loops, isOn('skip_loops') ? channel.empty() : qc), series))
    SCORE_LOOPS(toScore(attach(CALL_LOOPS.out.loops, 'truth', CALL_LOOPS.out.loops), 'loops'))

    steps = [CALL_TADS.out, SCORE_TADS.out, COMPARE_TADS.out, CALL_LOOPS.out, SCORE_LOOPS.out]

    emit:
    results = resultsOf(steps)
    versions = versionsOf(steps)
}
