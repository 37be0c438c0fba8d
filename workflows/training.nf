// What the training of both kinds of model shares.

include { PICK_MODEL } from '../modules/pick-model'
include { gridOf ; weightsOf } from './parameters'
include { gather ; withSample } from './wiring'

// The items of the samples that the sheet gives role=train, as one [metas, files].
def toTrainOn(items, samples) {
    def ids = samples.filter { sample -> sample.train }.map { sample -> sample.id }
    return gather(withSample(items, ids).map { _id, item -> item }, [])
}

// A copy of `meta` for each setting of a grid. Several train in a subfolder, and the best then takes meta's place.
def trainings(meta, grid) {
    def settings = grid ? gridOf(grid) : [[:]]
    return settings.collect { setting ->
        def name = ([meta.name] + setting.collect { option, value -> "${option}_${value}" }).join('+')
        meta + [setting: setting] + (settings.size() > 1 ? [folder: meta.folder + '/grid', name: name, best: meta] : [:])
    }
}

// The weights to predict with, ready to combine: the trained model, or else the parameter's file, or else [].
def trainedOr(trained, parameter) {
    return trained.map { _meta, model -> [model] }.ifEmpty([weightsOf(parameter)]).first()
}

// Keep the best model of each grid. A model that was trained alone passes through.
workflow BEST_MODEL {
    take:
    trained

    main:
    grids = gather(trained.filter { meta, _model -> meta.best }, ['folder'])
    PICK_MODEL(grids.map { metas, models -> [metas[0].best, models] })
    best = trained.filter { meta, _model -> !meta.best }.mix(PICK_MODEL.out.model)

    emit:
    model = best
    results = best.mix(PICK_MODEL.out.grid)
    versions = PICK_MODEL.out.versions
}
