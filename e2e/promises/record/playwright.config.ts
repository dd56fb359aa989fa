import base from '../../../playwright.config.ts'

export default { ...base, testDir: '.', testMatch: 'record*.ts', outputDir: '../../../test-results' }
