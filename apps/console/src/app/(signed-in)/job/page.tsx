export { JobPage as default } from '../../../jobs/job-page';
