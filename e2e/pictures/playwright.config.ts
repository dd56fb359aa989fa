import base from '../../playwright.config.ts'

export default { ...base, testDir: '.', testMatch: 'loop.ts', outputDir: '../../test-results' }
