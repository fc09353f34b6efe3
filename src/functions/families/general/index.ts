import type { Families } from '../../definition.js';
import { checks } from './checks.js';
import { comparisons } from './comparisons.js';
import { conditionals } from './conditionals.js';
import { curves } from './curves.js';
import { logic } from './logic.js';
import { session } from './session.js';
import { specialForms } from './special-forms.js';
import { variables } from './variables.js';

export const GENERAL: Families = {
  Logic: [...logic, ...variables],
  Comparison: comparisons,
  Conditionals: conditionals,
  Session: session,
  Checks: checks,
  Curves: curves,
  'Special forms': specialForms,
};
