foreach folder : ['core', 'viewer', 'files', 'scans', 'segment', 'edit', 'compare', 'measure', 'cohort', 'window']
  subdir(folder)
endforeach
