export { MachinesPage as default } from '../../../machines/machines-page';
