export { BoardPage as default } from '../../../jobs/board-page';
