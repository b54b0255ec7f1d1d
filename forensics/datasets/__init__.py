"""Labels, groups, splits, plans and the audit."""
