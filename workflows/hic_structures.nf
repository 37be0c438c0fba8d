include { BUILD_3D ; BUILD_3D as BUILD_3D_IN_BAND } from '../modules/build-3d'
include { EVAL_METRICS as SCORE_STRUCTURES } from '../modules/eval-metrics'
include { attach ; column ; placed ; resultsOf ; toScore ; versionsOf ; withSample } from './wiring'

def bare(chrom) {
    return chrom.toLowerCase().replaceFirst(/^chr/, '')
}

// [id, locus] for each region on a chromosome of this series. One sheet may hold series of several genomes.
def lociOf(id, qc, regions) {
    def chroms = qc.splitCsv(sep: '\t').collect { row -> bare(row[0]) }
    def absent = regions.findAll { locus -> !(bare(locus.chrom) in chroms) }
    if (absent) {
        log.warn("${id} lacks the chromosome of ${column(absent, 'region').join(', ')}, so it gets no structure there.")
    }
    return (regions - absent).collect { locus -> [id, locus] }
}

def inEachRegion(items, loci) {
    return withSample(items, loci).map { _id, item, locus ->
        [placed(item[0], "structures/${locus.name}", item[0].map) + [region: locus.region]] + item.drop(1)
    }
}

// A 3D structure of each region in each map. A backtest's is scored against the observed map's, cut to the same band.
workflow HIC_STRUCTURES {
    take:
    regions
    observed
    forecasts
    backtests
    qc

    main:
    loci = qc
        .filter { meta, _table -> meta.map == 't0' }
        .combine(regions.map { all -> [all] })
        .flatMap { meta, table, all -> lociOf(meta.id, table, all) }
    BUILD_3D(inEachRegion(observed.mix(forecasts, backtests).map { meta, map -> [meta, map, []] }, loci))
    truths = attach(backtests, 'truth', observed).map { meta, forecast, truth -> [meta, truth, forecast] }
    BUILD_3D_IN_BAND(inEachRegion(truths, loci))
    SCORE_STRUCTURES(toScore(attach(BUILD_3D.out.structure, 'map', BUILD_3D_IN_BAND.out.structure), 'structure'))

    emit:
    results = resultsOf([BUILD_3D.out, SCORE_STRUCTURES.out])
    versions = versionsOf([BUILD_3D.out, BUILD_3D_IN_BAND.out, SCORE_STRUCTURES.out])
}
