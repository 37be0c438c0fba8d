// Small pieces that the workflows share. Channels carry [meta, files]; meta.folder and meta.name place the result.

def mixAll(channels) {
    return channels.inject { all, one -> all.mix(one) }
}

// Every output of these processes, except the versions, which each module emits last.
def resultsOf(outputs) {
    return mixAll(outputs.collectMany { output -> (0..<output.size() - 1).collect { index -> output[index] } })
}

def versionsOf(outputs) {
    return mixAll(outputs.collect { output -> output.versions })
}

// A sample's own part of a meta, to start another result from.
def sampleOf(meta) {
    return meta.subMap('code', 'id', 'home')
}

// A copy of `meta` whose result goes in a folder of its sample.
def placed(meta, folder, name) {
    return meta + [folder: [meta.home, folder].findAll().join('/'), name: name.toString()]
}

def column(metas, field) {
    return metas.collect { meta -> meta[field] }
}

def filesOf(rows, assay) {
    return rows.findResults { row -> row.assay == assay ? row.file : null }
}

// The `all` rows of a `chrom metric value` table, as a map from metric to value.
def overallOf(table) {
    return table.splitCsv(sep: '\t').findAll { row -> row[0] == 'all' }.collectEntries { row -> [row[1], row[2]] }
}

// Join each item with its sample's [id, ...] in `by_id`, as [id, item, ...]. An item with none is dropped.
def withSample(items, by_id) {
    return items.map { item -> [item[0].id, item] }.combine(by_id, by: 0)
}

// Append to each item the file of the same sample and region whose map is named by meta[field].
// An item with no such file is dropped. A cell line has no maps or regions, so it matches by its sample alone.
def attach(items, field, files) {
    return items
        .map { item -> [[item[0].id, item[0].region, item[0][field]].join(' '), item] }
        .combine(files.map { meta, file -> [[meta.id, meta.region, meta.map].join(' '), file] }, by: 0)
        .map { _key, item, file -> item + [file] }
}

// One [metas, files] for each group of items that agree in `fields`. Tasks finish in any order, and -resume needs the
// same one, so a group is sorted by place, with t2 before t10.
def gather(items, fields) {
    def rank = { meta ->
        "${meta.folder}/${meta.name}".replaceAll(/\d+/) { digits -> digits.padLeft(9, '0') } + ' ' + meta.folder
    }
    return items
        .map { meta, file -> [fields.collect { field -> meta[field] }.join(' '), [meta, file]] }
        .groupTuple()
        .map { _key, group -> group.toSorted { item -> rank.call(item[0]) }.transpose() }
}

// Each [meta, maps] of predict-hic as one item a step.
def stepsOf(forecasts) {
    return forecasts.flatMap { meta, maps ->
        maps.collect { map ->
            def ahead = map.baseName.minus('step').toInteger()
            [meta + [name: map.baseName, map: (meta.prefix ?: '') + map.baseName, ahead: ahead], map]
        }
    }
}

// Each [meta, prediction, truth] as an input of eval-metrics.
def toScore(pairs, kind) {
    return pairs.map { meta, prediction, truth ->
        [meta + [kind: kind, name: kind == 'rt' ? 'scores' : meta.name + '.scores'], prediction, truth, [], []]
    }
}
