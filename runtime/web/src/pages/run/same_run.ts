import type { Run } from '../../api/history_types';
import type { Application } from '../../api/types';

/** Whether the scheduler's application and the history's run are one, and do not just share an ID. */
export function isSameRun(application: Application, run: Run): boolean {
  return application.applicationID === run.applicationID && application.finishedTime === run.finishedTime;
}
