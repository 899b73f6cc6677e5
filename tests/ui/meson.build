foreach folder : ['core', 'viewer', 'files', 'scans', 'segment', 'edit', 'compare', 'measure', 'cohort', 'pacs', 'window']
  subdir(folder)
endforeach
