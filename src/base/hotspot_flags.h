// The names that HotSpot 17, 21 or 25 accepts after -XX:, as -XX:+PrintFlagsFinal lists them. Knowing them
// lets a command line that was tuned for HotSpot run, while a misspelt flag is still an error.
#pragma once

// Any name that starts with one of these is accepted.
#define HOTSPOT_FLAG_FAMILIES "AOT", "C1", "G1", "JVMCI", "RTM", "Shenandoah", "Tier"

// Each name stands between two spaces.
#define HOTSPOT_FLAG_NAMES \
    " " \
    "AVX3Threshold AbortVMOnAOTCodeFailure AbortVMOnCompilationFailure AbortVMOnException " \
    "AbortVMOnExceptionMessage AbortVMOnSafepointTimeout AbortVMOnSafepointTimeoutDelay " \
    "AbortVMOnVMOperationTimeout AbortVMOnVMOperationTimeoutDelay ActiveProcessorCount " \
    "AdaptiveSizeDecrementScaleFactor AdaptiveSizeMajorGCDecayTimeScale " \
    "AdaptiveSizePolicyCollectionCostMargin AdaptiveSizePolicyInitializingSteps " \
    "AdaptiveSizePolicyOutputInterval AdaptiveSizePolicyWeight AdaptiveSizeThroughPutPolicy " \
    "AdaptiveTimeWeight AdjustStackSizeForTLS AggressiveHeap AggressiveUnboxing AliasLevel AlignVector " \
    "AllocateHeapAt AllocateInstancePrefetchLines AllocatePrefetchDistance AllocatePrefetchInstr " \
    "AllocatePrefetchLines AllocatePrefetchStepSize AllocatePrefetchStyle AllowArchivingWithJavaAgent " \
    "AllowParallelDefineClass AllowRedefinitionToAddDeleteMethods AllowUserSignalHandlers " \
    "AllowVectorizeOnDemand AlwaysActAsServerClassMachine AlwaysAtomicAccesses AlwaysCompileLoopMethods " \
    "AlwaysLockClassLoader AlwaysPreTouch AlwaysPreTouchStacks AlwaysRecordEvolDependencies " \
    "AlwaysRestoreFPU AlwaysSafeConstructors AlwaysTenure ArchiveClassesAtExit ArchiveRelocationMode " \
    "ArrayAllocatorMallocLimit ArrayCopyLoadStoreMaxElem ArrayOperationPartialInlineSize " \
    "AsyncDeflationInterval AsyncLogBufferSize AutoBoxCacheMax AutoCreateSharedArchive " \
    "AutoVectorizationOverrideProfitability AvgMonitorsPerThreadEstimate BCEATraceLevel " \
    "BackgroundCompilation BaseFootPrintEstimate BiasedLockingBulkRebiasThreshold " \
    "BiasedLockingBulkRevokeThreshold BiasedLockingDecayTime BiasedLockingStartupDelay " \
    "BlockLayoutByFrequency BlockLayoutMinDiamondPercentage BlockLayoutRotateLoops BootstrapJVMCI " \
    "BytecodeVerificationLocal BytecodeVerificationRemote CICompilerCount CICompilerCountPerCPU " \
    "CIPrintCompileQueue CIPrintCompilerName CITime CaptureBailoutInformation CheckIntrinsics " \
    "CheckJNICalls ClassUnloading ClassUnloadingWithConcurrentMark ClipInlining CodeCacheExpansionSize " \
    "CodeCacheMinBlockLength CodeCacheSegmentSize CodeEntryAlignment CompactStrings CompilationMode " \
    "CompileCommand CompileCommandFile CompileOnly CompileThreshold CompileThresholdScaling " \
    "CompilerDirectivesFile CompilerDirectivesIgnoreCompileCommands CompilerDirectivesLimit " \
    "CompilerDirectivesPrint CompilerThreadPriority CompilerThreadStackSize CompressedClassSpaceSize " \
    "ConcGCThreads ConditionalMoveLimit ContendedPaddingWidth ControlIntrinsic CrashOnOutOfMemoryError " \
    "CreateCoredumpOnCrash CriticalJNINatives DTraceAllocProbes DTraceMethodProbes DTraceMonitorProbes " \
    "DebugInlinedCalls DebugNonSafepoints DeferInitialCardMark DelayCompilerStubsGeneration " \
    "DeoptimizeNMethodBarriersALot DeoptimizeOnAllocationException DiagnoseSyncOnValueBasedClasses " \
    "DisableAttachMechanism DisableExplicitGC DisableIntrinsic DisablePrimordialThreadGuardPages " \
    "DisplayVMOutput DisplayVMOutputToStderr DisplayVMOutputToStdout DoEscapeAnalysis " \
    "DoJVMTIVirtualThreadTransitions DoReserveCopyInSuperWord DominatorSearchLimit DontCompileHugeMethods " \
    "DontYieldALot DumpLoadedClassList DumpPerfMapAtExit DumpPrivateMappingsInCore DumpReplayDataOnError " \
    "DumpSharedMappingsInCore DumpSharedSpaces DuplicateBackedge DynamicDumpSharedSpaces " \
    "DynamicallyResizeSystemDictionaries EagerJVMCI EagerXrunInit EliminateAllocationArraySizeLimit " \
    "EliminateAllocationFieldsLimit EliminateAllocations EliminateAutoBox EliminateLocks " \
    "EliminateNestedLocks EnableContended EnableDynamicAgentLoading EnableJVMCI EnableJVMCIProduct " \
    "EnableThreadSMRStatistics EnableVectorAggressiveReboxing EnableVectorReboxing EnableVectorSupport " \
    "EnableX86ECoreOpts EpsilonElasticTLAB EpsilonElasticTLABDecay EpsilonMaxTLABSize EpsilonMinHeapExpand " \
    "EpsilonPrintHeapSteps EpsilonTLABDecayTime EpsilonTLABElasticity EpsilonUpdateCountersStep " \
    "ErgoHeapSizeLimit ErrorFile ErrorFileToStderr ErrorFileToStdout ErrorLogPrintCodeLimit " \
    "ErrorLogSecondaryErrorDetails ErrorLogTimeout EscapeAnalysisTimeout EstimateArgEscape " \
    "ExecutingUnitTests ExitOnOutOfMemoryError ExpandSubTypeCheckAtParseTime ExplicitGCInvokesConcurrent " \
    "ExtendedDTraceProbes ExtensiveErrorReports ExtraSharedClassListFile FilterSpuriousWakeups " \
    "FlightRecorder FlightRecorderOptions FoldStableValues ForceTimeHighResolution ForceUnreachable " \
    "FreqInlineSize FullGCHeapDumpLimit GCCardSizeInBytes GCDrainStackTargetSize GCHeapFreeLimit " \
    "GCLockerEdenExpansionPercent GCLockerRetryAllocationCount GCParallelVerificationEnabled " \
    "GCPauseIntervalMillis GCTimeLimit GCTimeRatio GuaranteedAsyncDeflationInterval " \
    "GuaranteedSafepointInterval HandshakeALot HandshakeTimeout HeapBaseMinAddress HeapDumpAfterFullGC " \
    "HeapDumpBeforeFullGC HeapDumpGzipLevel HeapDumpOnOutOfMemoryError HeapDumpPath " \
    "HeapFirstMaximumCompactionCount HeapMaximumCompactionInterval HeapSearchSteps HeapSizePerGCThread " \
    "HotMethodDetectionLimit IdealizeClearArrayNode IgnoreEmptyClassPaths IgnoreUnrecognizedVMOptions " \
    "ImplicitNullChecks IncreaseFirstTierCompileThresholdAt IncrementalInline " \
    "IncrementalInlineForceCleanup IncrementalInlineMH IncrementalInlineVirtual InitArrayShortSize " \
    "InitialCodeCacheSize InitialHeapSize InitialRAMFraction InitialRAMPercentage InitialSurvivorRatio " \
    "InitialTenuringThreshold InitiatingHeapOccupancyPercent InjectGCWorkerCreationFailure Inline " \
    "InlineArrayCopy InlineCacheBufferSize InlineClassNatives InlineDataFile InlineFrequencyCount " \
    "InlineFrequencyRatio InlineMathNatives InlineNIOCheckIndex InlineNatives InlineObjectCopy " \
    "InlineObjectHash InlineReflectionGetCallerClass InlineSecondarySupersTest InlineSmallCode " \
    "InlineSynchronizedMethods InlineThreadNatives InlineUnsafeOps IntelJccErratumMitigation " \
    "InteriorEntryAlignment InterpreterProfilePercentage JavaMonitorsInStackTrace " \
    "JavaPriority10_To_OSPriority JavaPriority1_To_OSPriority JavaPriority2_To_OSPriority " \
    "JavaPriority3_To_OSPriority JavaPriority4_To_OSPriority JavaPriority5_To_OSPriority " \
    "JavaPriority6_To_OSPriority JavaPriority7_To_OSPriority JavaPriority8_To_OSPriority " \
    "JavaPriority9_To_OSPriority LargePageHeapSizeThreshold LargePageSizeInBytes " \
    "LibJVMCICompilerThreadHidden LightweightFastLockingSpins LiveNodeCountInliningCutoff " \
    "LoadExecStackDllInVMThread LockingMode LogClassLoadingCauseFor LogCompilation LogEvents " \
    "LogEventsBufferEntries LogFile LogTouchedMethods LogVMOutput LoopMaxUnroll LoopMultiversioning " \
    "LoopOptsCount LoopPercentProfileLimit LoopStripMiningIter LoopStripMiningIterShortLoop " \
    "LoopUnrollLimit LoopUnrollMin LoopUnswitching MallocLimit MallocMaxTestWords ManagementServer " \
    "MarkStackSize MarkStackSizeMax MarkSweepAlwaysCompactCount MarkSweepDeadRatio MaxBCEAEstimateLevel " \
    "MaxBCEAEstimateSize MaxDirectMemorySize MaxFDLimit MaxGCMinorPauseMillis MaxGCPauseMillis " \
    "MaxHeapFreeRatio MaxHeapSize MaxInlineLevel MaxInlineSize MaxJNILocalCapacity MaxJavaStackTraceDepth " \
    "MaxJumpTableSize MaxJumpTableSparseness MaxLabelRootDepth MaxLoopPad MaxMetaspaceExpansion " \
    "MaxMetaspaceFreeRatio MaxMetaspaceSize MaxNewSize MaxNodeLimit MaxRAM MaxRAMFraction MaxRAMPercentage " \
    "MaxRecursiveInlineLevel MaxTenuringThreshold MaxTrivialSize MaxVectorSize MergeStores " \
    "MetaspaceGuardAllocations MetaspaceHandleDeallocations MetaspaceReclaimPolicy MetaspaceSize " \
    "MethodFlushing MinHeapDeltaBytes MinHeapFreeRatio MinHeapSize MinInlineFrequencyRatio " \
    "MinInliningThreshold MinJumpTableSize MinMetaspaceExpansion MinMetaspaceFreeRatio " \
    "MinPassesBeforeFlush MinRAMFraction MinRAMPercentage MinSurvivorRatio MinTLABSize MonitorDeflationMax " \
    "MonitorUnlinkBatch MonitorUsedDeflationThreshold MultiArrayExpandLimit NUMAChunkResizeWeight " \
    "NUMAInterleaveGranularity NUMAPageScanRate NUMASpaceResizeRate NUMAStats NativeMemoryTracking " \
    "NeverActAsServerClassMachine NeverTenure NewRatio NewSize NewSizeThreadIncrease NmethodSweepActivity " \
    "NoAsyncDeflationProgressMax NodeLimitFudgeFactor NonNMethodCodeHeapSize NonProfiledCodeHeapSize " \
    "NumberOfLoopInstrToAlign ObjectAlignmentInBytes ObjectCountCutOffPercent OldPLABSize OldSize " \
    "OmitStackTraceInFastThrow OnError OnOutOfMemoryError OnStackReplacePercentage OptimizeExpensiveOps " \
    "OptimizeFill OptimizePtrCompare OptimizeStringConcat OptimizeUnstableIf OptoBundling " \
    "OptoLoopAlignment OptoRegScheduling OptoScheduling PLABWeight PSChunkLargeArrays ParGCArrayScanChunk " \
    "ParallelGCBufferWastePct ParallelGCThreads ParallelOldDeadWoodLimiterMean " \
    "ParallelOldDeadWoodLimiterStdDev ParallelRefProcBalancingEnabled ParallelRefProcEnabled " \
    "PartialPeelAtUnsignedTests PartialPeelLoop PartialPeelNewPhiDelta PauseAtExit PauseAtStartup " \
    "PauseAtStartupFile PausePadding PerBytecodeRecompilationCutoff PerBytecodeTrapLimit " \
    "PerMethodRecompilationCutoff PerMethodSpecTrapLimit PerMethodTrapLimit PerfAllowAtExitRegistration " \
    "PerfBypassFileSystemCheck PerfDataMemorySize PerfDataSamplingInterval PerfDataSaveFile " \
    "PerfDataSaveToFile PerfDisableSharedMem PerfMaxStringConstLength PostLoopMultiversioning " \
    "PreTouchParallelChunkSize PreferContainerQuotaForCPUCount PreferInterpreterNativeStubs " \
    "PrefetchCopyIntervalInBytes PrefetchFieldsAhead PrefetchScanIntervalInBytes PreserveAllAnnotations " \
    "PreserveFramePointer PretenureSizeThreshold PrintAdapterHandlers PrintAssembly PrintAssemblyOptions " \
    "PrintBiasedLockingStatistics PrintBootstrap PrintClassHistogram PrintCodeCache " \
    "PrintCodeCacheOnCompilation PrintCodeHeapAnalytics PrintCommandLineFlags PrintCompilation " \
    "PrintCompilation2 PrintCompilerMemoryStatisticsAtExit PrintConcurrentLocks PrintExtendedThreadInfo " \
    "PrintFlagsFinal PrintFlagsInitial PrintFlagsRanges PrintGC PrintGCDetails PrintHeapAtSIGBREAK " \
    "PrintInlining PrintInterpreter PrintIntrinsics PrintMemoryMapAtExit PrintMetaspaceStatisticsAtExit " \
    "PrintMethodData PrintMethodFlushingStatistics PrintMethodHandleStubs PrintNMTStatistics PrintNMethods " \
    "PrintNativeNMethods PrintOptoAssembly PrintPreciseBiasedLockingStatistics " \
    "PrintPreciseRTMLockingStatistics PrintSharedArchiveAndExit PrintSharedDictionary " \
    "PrintSignatureHandlers PrintStringTableStatistics PrintStubCode PrintTieredEvents " \
    "PrintTouchedMethodsAtExit PrintVMInfoAtExit PrintVMOptions PrintWarnings ProcessDistributionStride " \
    "ProfileDynamicTypes ProfileExceptionHandlers ProfileInterpreter ProfileMaturityPercentage " \
    "ProfiledCodeHeapSize PromotedPadding QueuedAllocationWarningCount RangeCheckElimination " \
    "ReassociateInvariants RecordDynamicDumpInfo ReduceAllocationMerges ReduceBulkZeroing " \
    "ReduceFieldZeroing ReduceInitialCardMarks ReduceNumberOfCompilerThreads ReduceSignalUsage " \
    "RefDiscoveryPolicy ReferencesPerThread RegisterFinalizersAtInit RelaxAccessControlCheck " \
    "RepeatCompilation ReplayCompiles ReplayDataFile ReplayIgnoreInitErrors ReplayReduce " \
    "ReplaySuppressInitializers RequireSharedSpaces ReservedCodeCacheSize ResizePLAB ResizeTLAB " \
    "RestoreMXCSROnJNICalls RestrictContended RestrictReservedStack RewriteBytecodes RewriteFrequentPairs " \
    "SafepointALot SafepointTimeout SafepointTimeoutDelay ScavengeBeforeFullGC ScavengeRootsInCode " \
    "SegmentedCodeCache SelfDestructTimer SerializeVMOutput ServiceThreadCleanupInterval " \
    "SharedArchiveConfigFile SharedArchiveFile SharedBaseAddress SharedClassListFile " \
    "SharedSymbolTableBucketSize ShowCarrierFrames ShowCodeDetailsInExceptionMessages ShowHiddenFrames " \
    "ShowMessageBoxOnError ShowRegistersOnAssert ShrinkHeapInSteps SkipTier2IfPossible SoftMaxHeapSize " \
    "SoftRefLRUPolicyMSPerMB SpecTrapLimitExtraEntries SpecialArraysEquals SpecialEncodeISOArray " \
    "SpecialStringCompareTo SpecialStringEquals SpecialStringIndexOf SplitIfBlocks StackRedPages " \
    "StackReservedPages StackShadowPages StackTraceInThrowable StackYellowPages StartAggressiveSweepingAt " \
    "StartAttachListener StartFlightRecording StressCCP StressCodeAging StressGCM StressIGVN " \
    "StressIncrementalInlining StressLCM StressLdcRewrite StressMacroExpansion StressSecondarySupers " \
    "StressSeed StressUnstableIfTraps StringDeduplicationAgeThreshold " \
    "StringDeduplicationCleanupDeadMinimum StringDeduplicationCleanupDeadPercent " \
    "StringDeduplicationGrowTableLoad StringDeduplicationHashSeed StringDeduplicationInitialTableSize " \
    "StringDeduplicationResizeALot StringDeduplicationShrinkTableLoad StringDeduplicationTargetTableLoad " \
    "StringTableSize SuperWordAutomaticAlignment SuperWordLoopUnrollAnalysis SuperWordReductions " \
    "SuperWordStoreToLoadForwardingFailureDetection SuppressFatalErrorMessage SurvivorPadding " \
    "SurvivorRatio SweeperThreshold SymbolTableSize THPStackMitigation TLABAllocationWeight " \
    "TLABRefillWasteFraction TLABSize TLABStats TLABWasteIncrement TLABWasteTargetPercent " \
    "TargetPLABWastePct TargetSurvivorRatio TenuredGenerationSizeIncrement TenuredGenerationSizeSupplement " \
    "TenuredGenerationSizeSupplementDecay ThreadPriorityPolicy ThreadPriorityVerbose ThreadStackSize " \
    "ThresholdTolerance TimeLinearScan TimerSlack TraceCompilerThreads TraceDeoptimization TraceJVMTI " \
    "TraceSpilling TraceTypeProfile TrackedInitializationLimit TrapBasedNullChecks TrapBasedRangeChecks " \
    "TrimNativeHeapInterval TrustFinalNonStaticFields TypeProfileArgsLimit TypeProfileLevel " \
    "TypeProfileMajorReceiverPercent TypeProfileParmsLimit TypeProfileSubTypeCheckCommonThreshold " \
    "TypeProfileWidth UnguardOnExecutionViolation UnlockDiagnosticVMOptions UnlockExperimentalVMOptions " \
    "UseAES UseAESCTRIntrinsics UseAESIntrinsics UseAPX UseAVX " \
    "UseAdaptiveGenerationSizePolicyAtMajorCollection UseAdaptiveGenerationSizePolicyAtMinorCollection " \
    "UseAdaptiveNUMAChunkSizing UseAdaptiveSizeDecayMajorGCCost UseAdaptiveSizePolicy " \
    "UseAdaptiveSizePolicyFootprintGoal UseAdaptiveSizePolicyWithSystemGC UseAddressNop " \
    "UseAdler32Intrinsics UseBASE64Intrinsics UseBMI1Instructions UseBMI2Instructions UseBiasedLocking " \
    "UseBimorphicInlining UseBootstrapCallInfo UseCLMUL UseCMoveUnconditionally UseCRC32CIntrinsics " \
    "UseCRC32Intrinsics UseChaCha20Intrinsics UseCharacterCompareIntrinsics UseCodeAging " \
    "UseCodeCacheFlushing UseCompactObjectHeaders UseCompiler UseCompressedClassPointers UseCompressedOops " \
    "UseCondCardMark UseContainerCpuShares UseContainerSupport UseCopySignIntrinsic " \
    "UseCountLeadingZerosInstruction UseCountTrailingZerosInstruction UseCountedLoopSafepoints " \
    "UseCounterDecay UseCpuAllocPath UseCriticalCompilerThreadPriority UseCriticalJavaThreadPriority " \
    "UseDilithiumIntrinsics UseDivMod UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads " \
    "UseEmptySlotsInSupers UseEpsilonGC UseFMA UseFPUForSpilling UseFastJNIAccessors UseFastStosb " \
    "UseFastUnorderedTimeStamps UseG1GC UseGCOverheadLimit UseGHASHIntrinsics UseGraalJIT UseHeavyMonitors " \
    "UseHugeTLBFS UseIncDec UseInlineCaches UseInlineDepthForSpeculativeTypes UseIntPolyIntrinsics " \
    "UseInterpreter UseJVMCICompiler UseJVMCINativeLibrary UseJumpTables UseKNLSetting UseKyberIntrinsics " \
    "UseLargePages UseLargePagesIndividualAllocation UseLibmIntrinsic UseLinuxPosixThreadCPUClocks " \
    "UseLoopCounter UseLoopInvariantCodeMotion UseLoopPredicate UseMD5Intrinsics UseMadvPopulateWrite " \
    "UseMathExactIntrinsics UseMaximumCompactionOnSystemGC UseMontgomeryMultiplyIntrinsic " \
    "UseMontgomerySquareIntrinsic UseMulAddIntrinsic UseMultiplyToLenIntrinsic UseNUMA UseNUMAInterleaving " \
    "UseNewCode UseNewCode2 UseNewCode3 UseNewLongLShift UseNotificationThread UseObjectMonitorTable " \
    "UseOnStackReplacement UseOnlyInlinedBimorphic UseOprofile UseOptoBiasInlining " \
    "UsePSAdaptiveSurvivorSizePolicy UseParallelGC UsePerfData UsePoly1305Intrinsics " \
    "UsePopCountInstruction UseProfiledLoopPredicate UseRTMDeopt UseRTMForStackLocks UseRTMLocking " \
    "UseRTMXendForLockBusy UseSHA UseSHA1Intrinsics UseSHA256Intrinsics UseSHA3Intrinsics " \
    "UseSHA512Intrinsics UseSHM UseSSE UseSSE42Intrinsics UseSecondarySupersCache UseSecondarySupersTable " \
    "UseSerialGC UseSharedSpaces UseShenandoahGC UseSignalChaining UseSignumIntrinsic " \
    "UseSquareToLenIntrinsic UseStoreImmI16 UseStoreStoreForCtor UseStringDeduplication " \
    "UseSubwordForMaxVector UseSuperWord UseSwitchProfiling UseSystemMemoryBarrier UseTLAB " \
    "UseThreadPriorities UseThreadsLockThrottleLock UseTransparentHugePages UseTypeProfile " \
    "UseTypeSpeculation UseUnalignedAccesses UseUnalignedLoadStores UseVectorCmov UseVectorMacroLogic " \
    "UseVectorStubs UseVectorizedHashCodeIntrinsic UseVectorizedMismatchIntrinsic UseVtableBasedCHA " \
    "UseXMMForArrayCopy UseXMMForObjInit UseXmmI2D UseXmmI2F UseXmmLoadAndClearUpper UseXmmRegToRegMoveAll " \
    "UseZGC UserThreadWaitAttemptsAtExit VMContinuations VMThreadPriority VMThreadStackSize " \
    "ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit VerifyAdapterCalls VerifyAfterGC " \
    "VerifyArchivedFields VerifyBeforeExit VerifyBeforeGC VerifyBeforeIteration VerifyConstraintCasts " \
    "VerifyDuringGC VerifyDuringStartup VerifyGCLevel VerifyGCStartAt VerifyGCType VerifyMethodHandles " \
    "VerifyObjectStartArray VerifyReceiverTypes VerifyRememberedSets VerifySecondarySupers " \
    "VerifySharedSpaces VerifyStringTableAtExit VerifySubSet WhiteBoxAPI WorkStealingHardSpins " \
    "WorkStealingSleepMillis WorkStealingSpinToYieldRatio WorkStealingYieldsBeforeSleep X86ICacheSync " \
    "YoungGenerationSizeIncrement YoungGenerationSizeSupplement YoungGenerationSizeSupplementDecay " \
    "YoungPLABSize ZAllocationSpikeTolerance ZAsyncUnmappingLimit ZBufferStoreBarriers ZCollectionInterval " \
    "ZCollectionIntervalMajor ZCollectionIntervalMinor ZCollectionIntervalOnly ZFragmentationLimit " \
    "ZGenerational ZIndexDistributorStrategy ZMarkStackSpaceLimit ZOldGCThreads ZProactive " \
    "ZStatisticsInterval ZStressFastMediumPageAllocation ZStressRelocateInPlace ZTenuringThreshold " \
    "ZUncommit ZUncommitDelay ZUseMediumPageSizeRange ZVerifyForwarding ZVerifyMarking ZVerifyObjects " \
    "ZVerifyRemembered ZVerifyRoots ZVerifyViews ZYoungCompactionLimit ZYoungGCThreads ZeroTLAB hashCode "
